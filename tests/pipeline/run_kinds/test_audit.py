"""Looking for stories that were not delivered."""

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.pipeline.run_kinds.audit import audit


def test_an_audit_lists_what_the_feed_and_the_listing_have_and_we_lack(room, paper, demo):
    section = demo / "local.yaml"
    section.write_text(section.read_text().replace("    - css: ul.headlines li\n", ""))
    room.run(section)

    missed = [miss for miss in audit(load_section(section), room.store).missing if miss.can_be_collected]

    assert {story.title for story in paper.listed("local", 2)} - set(room.titles()) <= {
        miss.title for miss in missed
    }
    assert not {miss.title for miss in missed} & set(room.titles())
    assert room.command("audit", section, "--collect").returncode == 0
    assert room.command("audit", section).stdout == ""
