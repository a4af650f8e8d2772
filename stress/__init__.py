"""Commands that abuse tailtower for a bounded time. They are not part of the test suite."""
