# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: WIRED Science
url: https://www.wired.com/category/science/
timezone: America/New_York
language: en-US
paused: true
filters:
  title:
    - css: a.summary-item__hed-link
