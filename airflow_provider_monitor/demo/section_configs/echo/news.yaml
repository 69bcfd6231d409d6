# A second outlet, which reprints some of the Courier's stories. Whichever copy is seen later has `reprint_of`.
name: The Estuary Echo
url: http://127.0.0.1:8765/echo/
schedule: 1m
language: en
tags: [freesheet]

fetch:
  delay: 0.05

filters:
  title: [.latest li]
  content: [.copy]
