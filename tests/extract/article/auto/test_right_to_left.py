"""A news page in Arabic, Hebrew and Persian, with the boilerplate that each language's sites print."""

from typing import NamedTuple

import pytest


class Story(NamedTuple):
    title: str
    standfirst: str
    caption: str
    paragraphs: list[str]
    question: str
    advert: str
    read_also: str
    other_story: str
    comment: str
    rights: str


STORIES = {
    "ar": Story(
        "مجلس الميناء يقر إصلاح الرصيف الشمالي",
        "تبدأ الأعمال في الربيع وتستمر ثمانية أشهر.",
        "الرصيف الشمالي بعد عاصفة الشتاء",
        [
            "وافق مجلس الميناء يوم الاثنين على خطة لإصلاح الرصيف الشمالي، بعد أن وجد الغواصون أعمدة متآكلة.",
            "وقالت رئيسة المجلس إن شركة Acme ستنفذ الأعمال بكلفة تبلغ ١٢ مليون دينار.",
            "وسترسو العبارات في الرصيف الجنوبي طوال مدة الأعمال، ولن تتغير مواعيد الرحلات.",
            "ويخشى الصيادون أن يضيق بهم المكان، وطلبوا مرسى مؤقتاً قرب المنارة.",
        ],
        "فمن سيدفع؟",
        "إعلان",
        "اقرأ أيضاً:",
        "أسعار تذاكر العبارات ترتفع للعام الثالث",
        "كان الأولى أن ينفق هذا المال على الطريق المؤدي إلى المنارة، فهو في حال سيئة منذ سنوات.",
        "جميع الحقوق محفوظة",
    ),
    "he": Story(
        "מועצת הנמל אישרה את שיפוץ הרציף הצפוני",
        "העבודות יחלו באביב ויימשכו שמונה חודשים.",
        "הרציף הצפוני אחרי סערת החורף",
        [
            "מועצת הנמל אישרה ביום שני תוכנית לשיפוץ הרציף הצפוני, לאחר שצוללנים מצאו עמודים רקובים.",
            "יושבת ראש המועצה אמרה שחברת Acme תבצע את העבודות בעלות של 12 מיליון ש״ח.",
            "המעבורות יעגנו ברציף הדרומי בזמן העבודות, ולוח ההפלגות לא ישתנה.",
            "הדייגים חוששים שלא יישאר להם מקום, וביקשו מעגן זמני ליד המגדלור.",
        ],
        "ומי ישלם?",
        "פרסומת",
        "קראו גם:",
        "מחירי המעבורת עולים זו השנה השלישית",
        "עדיף היה להשקיע את הכסף הזה בכביש אל המגדלור, שנמצא במצב גרוע כבר שנים רבות.",
        "כל הזכויות שמורות",
    ),
    "fa": Story(
        "شورای بندر تعمیر اسکله شمالی را تصویب کرد",
        "کارها در بهار آغاز می\u200cشود و هشت ماه طول می\u200cکشد.",
        "اسکله شمالی پس از توفان زمستان",
        [
            "شورای بندر طرح تعمیر اسکله شمالی را تصویب کرد، زیرا غواصان پایه\u200cهای پوسیده یافتند.",
            "رئیس شورا گفت که شرکت Acme این کار را با هزینه ۱۲ میلیارد تومان انجام می\u200cدهد.",
            "کشتی\u200cها در این مدت در اسکله جنوبی پهلو می\u200cگیرند و برنامه سفرها تغییر نمی\u200cکند.",
            "ماهیگیران نگران کمبود جا هستند و لنگرگاهی موقت در کنار فانوس دریایی خواسته\u200cاند.",
        ],
        "چه کسی می\u200cپردازد؟",
        "تبلیغات",
        "بیشتر بخوانید:",
        "بهای بلیت کشتی برای سومین سال بالا رفت",
        "بهتر بود این پول را خرج جاده فانوس دریایی کنند که سال\u200cهاست وضع بدی دارد.",
        "تمام حقوق محفوظ است",
    ),
}


@pytest.mark.parametrize("paragraph", ["<p>{}</p>", '<div dir="rtl">\u200f{}\u200f</div>', "{}<br><br>"])
@pytest.mark.parametrize("language", STORIES)
def test_the_body_is_whole_and_clean(read, language, paragraph):
    story = STORIES[language]
    first, second, third, last = map(paragraph.format, story.paragraphs)
    comments = "".join(f"<div><p>{number} {story.comment}</p></div>" for number in range(12))
    article = read(
        f"""<html lang="{language}" dir="rtl"><title>{story.title}</title>
        <nav><a href="/b">{story.other_story}</a></nav>
        <div><h1>{story.title}</h1><h2 class="subtitle">{story.standfirst}</h2>
        <figure><img src="/quay.jpg"><figcaption>{story.caption}</figcaption></figure>
        <div class="text">{first}<div>{story.advert}</div>{second}<div>{story.question}</div>{third}
        <p>{story.read_also} <a href="/b">{story.other_story}</a></p>{last}</div>
        <div id="comments">{comments}</div></div><div>{story.rights}</div>"""
    )
    body = [*story.paragraphs[:2], story.question, *story.paragraphs[2:]]
    assert article.text.split("\n") == [story.standfirst, story.caption, *body]
    assert (article.title, article.language, article.flags) == (story.title, language, ())
