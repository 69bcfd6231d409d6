from contextlib import closing

from tests.newsroom import Newsroom
from tests.postgres import behind_pgbouncer
from tests.small_paper import SmallPaper, titles_of


def test_psycopg_3_works_through_pgbouncer_in_transaction_mode(postgres, site, tmp_path):
    paths = []
    with postgres.database() as direct, behind_pgbouncer(direct) as url:
        for process in "ab":  # the second gets the server connections that the first has used
            with closing(Newsroom(tmp_path, url)) as room:
                news = SmallPaper(site, room)
                paths += [f"/{process}1", f"/{process}2"]
                news.list(paths)
                assert not room.run(news.section("fetch: {delay: 0.01}")).broken
    assert room.titles() == titles_of(*paths)
