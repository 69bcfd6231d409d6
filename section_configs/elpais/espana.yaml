# Checked on a saved page only, not on the live site. Run `monitor preview` before you unpause it.
name: El País España
url: https://elpais.com/espana/
timezone: Europe/Madrid
language: es
paused: true
filters:
  title:
    - css: article .c_t
    # The most-read list, which draws on the whole paper.
    - css: .b-t_a ol a
      pocket: {key: lomasvisto, title: Lo más visto}
