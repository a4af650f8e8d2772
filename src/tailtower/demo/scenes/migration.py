"""Waits for permission."""

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.desk import Desk
from tailtower.demo.projects.others import BILLING_API
from tailtower.demo.stage import Scene, Stage, Wait

QUERIES = """\
def overdue_invoices(session, account_id):
    return session.scalars(
        select(Invoice)
        .where(Invoice.account_id == account_id, Invoice.paid_at.is_(None))
        .order_by(Invoice.due_on)
    ).all()
"""
PLAN = """\
Sort  (actual time=2841.6..2841.7 rows=37 loops=1)
  Sort Key: due_on
  ->  Seq Scan on invoices  (actual time=14.2..2841.3 rows=37 loops=1)
        Filter: ((paid_at IS NULL) AND (account_id = 4182))
        Rows Removed by Filter: 9412880
Execution Time: 2841.9 ms"""
INDEXED_PLAN = """\
Index Scan using ix_invoices_unpaid on invoices  (actual time=0.03..0.11 rows=37 loops=1)
  Index Cond: (account_id = 4182)
Execution Time: 0.2 ms"""
MIGRATION = '''\
"""Index unpaid invoices by account and due date."""

from alembic import op

revision = "0042"
down_revision = "0041"


def upgrade():
    # CONCURRENTLY keeps the table writable, but cannot run in a transaction.
    with op.get_context().autocommit_block():
        op.execute(
            "CREATE INDEX CONCURRENTLY ix_invoices_unpaid "
            "ON invoices (account_id, due_on) WHERE paid_at IS NULL"
        )


def downgrade():
    op.drop_index("ix_invoices_unpaid")
'''


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("billing-api", "perf/overdue-index")
    log = ClaudeLog(stage.home, folder, model="claude-sonnet-5-6", branch="perf/overdue-index", at=stage.now)
    desk = Desk(stage.enter(log).attach(), BILLING_API | {"billing/queries.py": QUERIES})
    log.context = 61_000
    log.prompt("The overdue invoices page takes three seconds on staging. Make it fast.")
    log.title("Speed up overdue invoices")
    yield 2
    yield from desk.search("def overdue", "billing/queries.py:1:def overdue_invoices(session, account_id):")
    yield from desk.read("billing/queries.py")
    log.say("The query itself is simple, so I'll ask Postgres how it runs it.")
    yield from desk.run("make explain QUERY=overdue_invoices", "Show the query plan on staging", PLAN, 4)
    yield from desk.think(
        "It scans 9.4 million rows to return 37. Almost every invoice is paid, so a partial index on the unpaid "
        "ones stays tiny, and putting due_on second removes the sort as well."
    )
    log.say("It reads all **9.4 million** invoices to find 37. A partial index on unpaid ones will fix that.")
    yield from desk.create("migrations/0042_unpaid_index.py", MIGRATION)
    log.say("The migration builds the index without locking the table. Next I'll apply it to staging and measure.")
    command, title = "alembic -x db=staging upgrade head", "Apply the migration to staging"
    log.ask_permission(call := log.run(command, title))

    def sequel(approved: bool) -> Scene:
        log.set_status("busy")
        if not approved:
            log.result(call, "The user declined this command.", exit_code=1)
            yield from desk.answer("Staging is untouched. The migration is in `migrations/0042_unpaid_index.py`.")
            return
        yield 3
        log.result(call, "Running upgrade 0041 -> 0042, Index unpaid invoices by account and due date.")
        yield from desk.run("make explain QUERY=overdue_invoices", "Measure again", INDEXED_PLAN, 2)
        yield from desk.answer("The index is on staging. The query now takes **0.2 ms**, down from 2.8 s.")

    stage.on_wait(Wait(log, call.name, command, title, sequel))
