# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: Al Jazeera Economy
url: https://www.aljazeera.com/economy/
timezone: Asia/Qatar
language: en
paused: true
filters:
  title:
    # The featured stories and the feed below them.
    - css: a.article-card__link
    - css: a.breaking-ticker__item
      optional: true
      pocket: breaking
