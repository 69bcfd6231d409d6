from airflow_provider_monitor.ui.highlight import excerpt


def test_an_excerpt_shows_the_word_wherever_it_stands():
    shown = excerpt("Calm seas. " * 100 + "A <b> Gale came. " + "Calm again. " * 100, ["gale"])
    assert "A &lt;b&gt; <mark>Gale</mark> came" in shown
    assert shown.startswith("… ")
    assert shown.endswith(" …")
