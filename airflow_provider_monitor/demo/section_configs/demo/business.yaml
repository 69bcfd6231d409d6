# XPath with a locator for each part of the card, and groups whose blocks contain their stories.
name: Business
url: http://127.0.0.1:8765/business/
feed: http://127.0.0.1:8765/business/feed.xml

pagination:
  max_pages: 2  # with no `next`, the rel=next link is followed

filters:
  title:
    - xpath: //section[@class="block"]//article
      url: {xpath: .//h3/a/@href}
      title: {xpath: .//h3}
      subtitle: {xpath: './/p[@class="summary"]'}
      date: {xpath: .//time/@datetime}
      exclude: ['/sponsored/']

groups:
  - selector: section.block
    children: true  # by containment, which needs no browser
    prefix: business-
    extractors: {name: .block-title}

backfill:
  url: http://127.0.0.1:8765/archive/business/{date:%Y/%m/%d}/
