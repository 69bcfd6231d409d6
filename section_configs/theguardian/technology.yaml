# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: The Guardian Technology
url: https://www.theguardian.com/technology
timezone: Europe/London
language: en-GB
paused: true
filters:
  title:
    # Class names are generated, but every story has its date in its address.
    - css: 'main a[href*="/20"]'
      exclude: ['theguardian\.com/info/']
