# Defaults for every section in this folder. A section's mappings merge with these; its lists replace them.
timezone: Europe/Madrid
language: en
tags: [daily]
watch: 10s

fetch:
  delay: 0.05  # the paper runs on this computer; leave the default of 1 second for a real site

filters:
  content:
    - css: .story-body
      # The advert changes on every request, so keeping it would make each revisit a new revision.
      discard: [.advert, .related, .share]

  # One article may have both formats. Their slides make one gallery document.
  gallery:
    - css: .slider .slide  # the slider repeats its first and last slides; each is kept once
      caption: figcaption
    - css: .photo-essay .photo
      caption: .photo-caption
      credit: .photo-credit
