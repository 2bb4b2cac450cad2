"""The reading half of a recipe's visit."""

from netrake.engine.visits.messages import Outcome, StepOrder
from netrake.fetch.exchange import Head
from netrake.job.packing import pack_body
from netrake.recipes.steps import read_step, without_secrets


def read_answer(order: StepOrder, outcome: Outcome, head: Head, body: bytes, keep: bool) -> None:
    """`body` is unpacked. What is kept of the answer holds no key or token."""
    outcome.step = read_step(order.recipe, order.call, order.url, head, body, order.hidden)
    outcome.problem = outcome.step.problem
    if keep and order.keep:
        outcome.head = without_secrets(head.raw, order.hidden)
        outcome.body = pack_body(without_secrets(body, order.hidden))
