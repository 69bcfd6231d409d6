# A listing that JavaScript builds. The browser renders it and presses "Load more"; the articles come
# over plain HTTP, except those with a slider that has to be clicked through.
name: Culture
url: http://127.0.0.1:8765/culture/
feed: http://127.0.0.1:8765/culture/feed.xml

pagination:
  more: button.load-more
  max_pages: 2

filters:
  title:
    - css: article.tile

  # These lists replace those of _site.yaml, so they repeat what they still need.
  content:
    - css: .story-body
      discard: [.advert, .related, .share, .viewer-controls]
  gallery:
    - css: .slider .slide
      caption: figcaption
    - css: .photo-essay .photo
      caption: .photo-caption
      credit: .photo-credit
    - css: .viewer-slide  # the page holds one slide at a time
      caption: figcaption
      click: button.viewer-next

backfill:
  url: http://127.0.0.1:8765/archive/culture/{date:%Y/%m/%d}/
