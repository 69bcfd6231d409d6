# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: BBC News
url: https://www.bbc.com/news
timezone: Europe/London
language: en-GB
paused: true
filters:
  title:
    # Class names change with each release of the site, and test ids do not.
    - css: 'main [data-testid="card-headline"]'
      exclude: ['/newsletters?/', 'cloud\.email\.']
