"""Prints comparisons as Markdown tables, and says which goals each one misses."""

from comparison import TIMED_PLAYS, Comparison

COLD_GOAL = 200
WARM_GOAL = 8
CALL_GOAL_MS = 0.1


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(result: Comparison, without: str, under_preheat: str = "prepared") -> float:
    return result.median(without).creation_ms / result.median(under_preheat).creation_ms


def misses(result: Comparison) -> list[str]:
    goals = {
        "replayed": result.replayed == result.to_replay,
        "validation": not result.new_messages,
        "pictures": result.pictures != "different",
    }
    if result.timings:
        cold, warm, prepared = map(result.median, ("cold", "warm", "prepared"))
        goals |= {
            # Unless the driver reports compiles in a cold play and fewer in a warm one, its answers say nothing.
            "the counter tells a compile from a hit": cold.compiled > warm.compiled,
            "compiled": result.compiled_in_play == 0,
            "cold": ratio(result, "cold") >= COLD_GOAL or prepared.longest_creation_ms < CALL_GOAL_MS,
            "warm": ratio(result, "warm") >= WARM_GOAL,
        }
    return [goal for goal, is_met in goals.items() if not is_met]


def print_table(rows: list[dict[str, str]]) -> None:
    if rows:
        print(f"\n| {' | '.join(rows[0])} |\n|{'---|' * len(rows[0])}")
        for row in rows:
            print(f"| {' | '.join(row.values())} |")


def goals_row(name: str, result: Comparison) -> dict[str, str]:
    row = {
        "program": name,
        "replayed (all)": f"{result.replayed} of {result.to_replay}",
        "new validation messages (0)": str(len({each for step in result.new_messages.values() for each in step})),
    }
    if result.timings:
        row |= {
            "compiled in play (0)": str(result.compiled_in_play),
            f"cold ÷ prepared ({COLD_GOAL})": number(ratio(result, "cold")),
            f"warm ÷ prepared ({WARM_GOAL})": number(ratio(result, "warm")),
            "warm ÷ again": number(ratio(result, "warm", "again")),
        }
    return row | {"pictures": result.pictures, "missed": ", ".join(misses(result))}


def times_row(name: str, result: Comparison) -> dict[str, str]:
    plays = [result.median(play) for play in TIMED_PLAYS]
    prepared = result.median("prepared")
    return {
        "program": name,
        "creation, ms": " / ".join(number(play.creation_ms) for play in plays),
        "of that, fast links": " / ".join(number(play.fast_link_ms) for play in plays),
        "longest call, ms": " / ".join(number(play.longest_creation_ms) for play in plays),
        "binds, draws and submissions, ms": " / ".join(
            number(sum(group["total_ms"] for group in play.other_calls.values())) for play in plays
        ),
        "compiled": " / ".join(str(play.compiled) for play in plays),
        "prepared: on Preheat's threads, not in the recorded play, by workers": (
            f"{prepared.compiled_on_other_threads}, {prepared.compiled_but_new}, {prepared.compiled_by_workers}"
        ),
        "load average": number(max(play.load_average for play in plays)),
    }


def print_results(results: dict[str, Comparison]) -> None:
    for device in {result.device for result in results.values()}:
        print(f"On {device}, with the goals in brackets:")
    print_table([goals_row(name, result) for name, result in results.items()])
    if times := [times_row(name, result) for name, result in results.items() if result.timings]:
        print("\nCold / warm without Preheat, and prepared / again with it:")
        print_table(times)
    for name, result in results.items():
        for step, messages in result.new_messages.items():
            print(f"{name}: new in the step {step}: {', '.join(messages)}")
