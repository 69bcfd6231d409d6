# ruff: noqa: E501  (a sample of a page stays on one line)
"""The markup and the scripts of common sliders, lightboxes and publishing systems."""

import json
from html import escape

import pytest

from tests.extract.gallery.test_detect import (
    EXPECTED,
    FIGURE,
    IMG,
    ITEMS,
    NOTE,
    PROSE,
    box,
    each,
    found,
    script,
)

LINK = '<a href="{src}" %s><img src="{src}?w=150"></a>'


def js(code):
    return f"<script>{code}</script>"


def by_id(template):
    return each(template.replace("ID", "{name}"))


IN_SCRIPTS = {
    "bare keys": js("var slides = [" + each("{{src: '{src}', caption: '{text}', w: 640}},") + "];"),
    "comments and calls": js("const photos = [ // all\n" + each("{{/* a */ url: base('x') || 0, img: `{src}`, desc: '<b>' + \"{text}\", go: function () {{ f(1, 2); }} }},") + "]"),
    "an option": js("$('#g').show({auto: true, items: [" + each("{{image: '{src}', caption: '{text}'}},") + "]})"),
    "JSON under a telling name": js("window.galleryData = [" + each('{{"big": "{src}", "text": "{text}"}},')[:-1] + "]"),
    "pushed": js("var pics = [];" + each("pics.push({{src: '{src}', title: '{text}'}});\n")),
    "assigned by index": js("var slide = [];" + each("slide[n++] = ['{src}', 640, '{text}']\n")),
    "rows": js("imagearray: [" + each("['{src}', '', '', '{text}'],") + "]"),
    "two lists": js("var images = new Array(" + each("'{src}',")[:-1] + "), captions = [" + each("'{text}',") + "];"),
    "two lists by index": js(each("photo[i] = '{src}'; caption[i++] = '{text}';")),
    "a constructor": js(each("gallery.push(new Photo('{src}', '{text}'));")),
    "added by parts": js(each("gallery.addSlide('{src}', '{text}');")),
    "added whole": js(each("slideshow.add({{src: '{src}', caption: '{text}'}});")),
    "lightGallery's data": js("lightGallery(el, {dynamic: true, dynamicEl: [" + each("{{src: '{src}', subHtml: '<p>{text}</p>'}},") + "]})"),
    "Fancybox": js("$.fancybox.open([" + each("{{src: '{src}', opts: {{caption: '{text}'}}}},") + "])"),
    "Galleria's data": js("var data = [" + each("{{image: '{src}', description: '{text}'}},") + "]; Galleria.run('.g', {dataSource: data})"),
    "an Alpine attribute": '<div x-data="{slides: [' + each("{{src: '{src}', caption: '{text}'}},") + ']}"></div>',
    "a Vue property": f'<photo-gallery :images="{escape(json.dumps(ITEMS))}"></photo-gallery>',
    "JSON in a string": js(f"var gallery = JSON.parse('{json.dumps(ITEMS)}');"),
    "JSON in a textarea": f'<textarea name="gallery-data" hidden>{json.dumps({"list": ITEMS})}</textarea>',
    "a JSON script with a name": f'<script type="application/json" id="gallery-data">{json.dumps([{"src": i["url"], "title": i["caption"]} for i in ITEMS])}</script>',
    "an item list": script({"@type": "ItemList", "itemListElement": [{"item": {"@type": "ImageObject", **i}} for i in ITEMS]}),
    "slides by key": script({"gallery": {"slides": dict(zip("abc", ITEMS, strict=True))}}),
    "a textarea": f'<textarea class="gallery-template">{each(FIGURE)}</textarea>',
    "an escaped textarea": f'<div class="gallery"><textarea hidden>{escape(each(FIGURE))}</textarea></div>',
    "a textarea for each slide": f'<div class="gallery">{each(f"<textarea>{FIGURE}</textarea>")}</div>',
    "a script template": f'<script type="text/template" class="gallery-template">{each(FIGURE)}</script>',
}  # fmt: skip

IN_MARKUP = {
    "Bootstrap": box("carousel slide", box("carousel-inner", each(box("carousel-item", IMG, box("carousel-caption d-none d-md-block", "<p>{text}</p>"))))),
    "FlexSlider": box("flexslider", '<ul class="slides">' + each(f'<li>{IMG}<p class="flex-caption">{{text}}</p></li>') + "</ul>"),
    "bxSlider": '<ul class="bxslider">' + each('<li><img src="{src}" title="{text}"></li>') + "</ul>",
    "Nivo": box("nivoSlider", by_id('<img src="{src}" title="#ID">')) + by_id('<div id="ID" class="nivo-html-caption">{text}</div>'),
    "Cycle2": box("cycle-slideshow", each('<img src="{src}" data-cycle-desc="{text}">')),
    "Fotorama": box("fotorama", each('<a href="{src}" data-caption="{text}"></a>')),
    "Fotorama boxes": box("fotorama", each('<div data-img="{src}">{text}</div>')),
    "RoyalSlider": box("royalSlider", each('<a class="rsImg" href="{src}">{text}</a>')),
    "RoyalSlider boxes": box("royalSlider", each(box("rsContent", '<a class="rsImg" href="{src}"></a><figure class="rsCaption">{text}</figure>'))),
    "Galleria": box("galleria", each('<a href="{src}"><img src="{src}?w=9" data-description="{text}"></a>')),
    "lightGallery": box("", by_id(LINK % 'data-sub-html="#ID"')) + by_id('<div id="ID" hidden><p>{text}</p></div>'),
    "GLightbox": each(LINK % 'class="glightbox" data-description="{text}"'),
    "GLightbox options": each(LINK % 'data-glightbox="type: image; description: {text}"'),
    "Lightbox2": each(LINK % 'data-lightbox="set" data-title="{text}"'),
    "Magnific Popup": box("popup-gallery", each(LINK % 'title="{text}"')),
    "prettyPhoto": each(LINK % 'rel="prettyPhoto[set]" title="{text}"'),
    "Colorbox": each(LINK % 'class="colorbox" title="{text}"'),
    "Highslide": each(LINK % 'class="highslide"' + box("highslide-caption", "{text}")),
    "links without thumbnails": box("gallery", each('<a href="{src}" title="{text}"></a>')),
    "PhotoSwipe": box("pswp-gallery", each('<a href="{src}">' + IMG + '<span class="pswp-caption-content">{text}</span></a>')),
    "UIkit": "<div uk-slideshow><ul>" + each(f"<li>{IMG}<p>{{text}}</p></li>") + "</ul></div>",
    "Foundation Orbit": box("orbit", "<ul>" + each(f'<li class="orbit-slide">{FIGURE}</li>') + "</ul>"),
    "AMP": "<amp-carousel>" + each('<figure><amp-img src="{src}"></amp-img><figcaption>{text}</figcaption></figure>') + "</amp-carousel>",
    "Slider Revolution": "<rs-slides>" + each('<rs-slide><img src="/dummy.png" data-lazyload="{src}"><rs-layer>{text}</rs-layer></rs-slide>') + "</rs-slides>",
    "NextGEN": box("ngg-galleryoverview", each(box("ngg-gallery-thumbnail", LINK % 'data-description="{text}"'))),
    "Envira": box("envira-gallery-wrap", each(box("envira-gallery-item", LINK % 'data-envira-caption="{text}"'))),
    "FooGallery": box("foogallery", each(box("fg-item", LINK % 'data-caption-desc="{text}"'))),
    "Jetpack slideshow": f'<div class="jetpack-slideshow" data-gallery="{escape(json.dumps(ITEMS))}"></div>',
    "Squarespace": box("sqs-gallery", each(box("slide", '<noscript><img src="{src}"></noscript><img data-src="{src}">', box("meta", box("meta-description", "<p>{text}</p>"))))),
    "Drupal": box("field--name-field-gallery", each(box("field__item", '<article class="media">' + box("field--image", IMG) + box("field--name-field-caption", "{text}") + "</article>"))),
    "MediaWiki": '<ul class="gallery">' + each('<li class="gallerybox"><a href="/wiki/File:{name}">' + IMG + '</a><div class="gallerytext">{text}</div></li>') + "</ul>",
    "pictures of sources": box("gallery", each('<figure><picture><source srcset="{src}"></picture><figcaption>{text}</figcaption></figure>')),
    "slides in attributes": '<ul class="gallery">' + each('<li data-image="{src}" data-text="{text}"></li>') + "</ul>",
    "lazy boxes": box("slider", each(box("item", '<div data-bgset="{src} 600w"></div>', NOTE))),
    "only in noscript": box("gallery", f"<noscript>{each(FIGURE)}</noscript>"),
    "small thumbnails": box("gallery", each('<a href="{src}"><img src="{src}?w=60" width="60" alt="{text}"></a>')),
    "a Dutch name": box("fotoreeks", each(FIGURE)),
    "a photo list": box("photo-list", each(FIGURE)),
    "an image viewer": box("imageViewer", each(box("", IMG, NOTE))),
}  # fmt: skip

NO_SLIDESHOW = {
    "teasers": js("var slides = [" + each("{{img: '{src}', title: '{text}', url: '/news/{name}'}},") + "]"),
    "teasers in rows": js("var slides = [" + each("['{src}', '/news/{name}', '{text}'],") + "]"),
    "teasers in three lists": js(each("pics[i] = '{src}'; links[i] = '/news/{name}'; texts[i] = '{text}';")),
    "related stories": js("var relatedPhotos = [" + each("{{src: '{src}', caption: '{text}'}},") + "]"),
    "products": js("var offers = [" + each("{{image: '{src}', description: '{text}'}},") + "]"),
    "pictures to preload": js("var images = [" + each("'{src}',") + "]"),
    "an unfinished script": js("var slides = [{src: '/a.jpg', b: '/b.jpg', c: [[[{'" + "[" * 3000),
    "links to pictures in the text": each('<p>See <a href="{src}" title="{text}">the plan</a>.</p>' + PROSE),
}  # fmt: skip


@pytest.mark.parametrize("markup", [*IN_SCRIPTS.values(), *IN_MARKUP.values()], ids=[*IN_SCRIPTS, *IN_MARKUP])
def test_every_slide_is_found_with_its_caption(markup):
    assert [(image and image.partition("?")[0], caption) for image, caption in found(markup)] == EXPECTED


@pytest.mark.parametrize("markup", NO_SLIDESHOW.values(), ids=NO_SLIDESHOW)
def test_other_lists_of_pictures_are_no_slideshow(markup):
    assert found(markup) == []
