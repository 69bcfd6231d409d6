# Regular expressions over the page's source, for a section that is still laid out with tables.
# `monitor migrate` prints this file with CSS in their place.
name: Sport
url: http://127.0.0.1:8765/sport/
feed: http://127.0.0.1:8765/sport/feed.xml

pagination:
  max_pages: 2

filters:
  title:
    - regex: '<td class="hl"><a href="(?P<url>[^"]+)"><b>(?P<title>.*?)</b>'
      exclude: ['/sponsored/']
  content:
    - regex: '<!-- story starts -->(.*?)<!-- story ends -->'
      discard: [.advert, .related, .share]

backfill:
  url: http://127.0.0.1:8765/archive/sport/{date:%Y/%m/%d}/
