"""`demarcate check`: open a plan's inputs, and list all that would stop the run."""

from demarcate.workflow.plan import Plan
from demarcate.workflow.problems import Problems
from demarcate.workflow.registry import methods


def check_inputs(plan: Plan) -> None:
    problems = Problems()
    for analysis, _ in plan.analyses:
        if analysis.source is None:
            with problems.noted():
                problems.lines += methods()[analysis.method][1].check(analysis)
    problems.raise_any()
