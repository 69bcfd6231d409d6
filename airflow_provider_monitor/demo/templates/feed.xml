<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>{{ paper }}: {{ section | title }}</title>
  <link>{{ base_url }}/{{ section }}/</link>
  <description>The latest from the {{ section }} pages</description>
  <language>en</language>
  {% for story in stories %}
  <item>
    <title>{{ story.title }}</title>
    <link>{{ base_url }}{{ story.path }}</link>
    <guid>{{ base_url }}{{ story.path }}</guid>
    <description>{{ story.standfirst }}</description>
    <pubDate>{{ story.published | rfc822 }}</pubDate>
  </item>
  {% endfor %}
</channel>
</rss>
