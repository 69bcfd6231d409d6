# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: NPR Science
url: https://www.npr.org/sections/science/
timezone: America/New_York
language: en-US
paused: true
filters:
  title:
    # The heading, because a card also links to its transcript and its series.
    - css: .item-info h2.title
