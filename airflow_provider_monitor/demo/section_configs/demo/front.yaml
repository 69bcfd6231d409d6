# Groups by position. The front page's headings do not contain their stories, so a browser lays the page
# out and each headline goes to the heading above it. A story that a section also lists is delivered once.
name: Front page
url: http://127.0.0.1:8765/

filters:
  title:
    - css: article.teaser
      exclude: ['/sponsored/']

groups:
  - selector: h2.rubric
    prefix: front-  # "Top stories" gets the key front-topstories
    extractors: {name: INNER_TEXT}
