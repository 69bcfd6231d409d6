# The usual case: CSS filters, one for each kind of card. Link, title, date and picture are found in the card.
name: Local
url: http://127.0.0.1:8765/local/
feed: http://127.0.0.1:8765/local/feed.xml  # read each hour, for stories that the listing did not give

pagination:
  next: .pager a[rel=next]
  max_pages: 2

filters:
  title:
    - css: article.hero
    - css: article.card
      exclude: ['/sponsored/']
    - css: ul.headlines li

backfill:
  url: http://127.0.0.1:8765/archive/local/{date:%Y/%m/%d}/
