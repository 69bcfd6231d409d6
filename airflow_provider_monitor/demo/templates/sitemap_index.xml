<?xml version="1.0" encoding="utf-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  {% for section in sections %}
  <sitemap><loc>{{ base_url }}/sitemaps/{{ section }}.xml</loc></sitemap>
  {% endfor %}
</sitemapindex>
