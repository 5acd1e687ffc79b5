"""Generic pointers, linked structures, struct arguments and spills."""

from functools import reduce

from .case import Case, model
from .numeric import chunks, rotate_left, unsigned


@model("hip/generic-pointers")
def generic_pointers(case: Case) -> None:
    size = 3
    words = case.give("global_rows", case.random.unsigned(size * case.block_size))
    routes = case.give("routes", case.random.integers(case.block_size, 0, 8))
    global_rows = [list(row) for row in chunks(words, size)]
    shared_rows = [[unsigned(~word) for word in row] for row in global_rows]
    private_rows = [[word >> 3 for word in row] for row in global_rows]
    for route, rows in zip(routes, zip(global_rows, shared_rows, private_rows)):
        target, source = rows[route % 3], rows[route // 3]
        for i in range(size):
            target[i] = unsigned(target[i] + 3 * source[-1 - i])
        target[1] = target[1] & ~0xff00 | source[0] >> 24 << 8
    shared_tally = sum(route for route in routes if route % 2 == 0)
    neighbours = shared_rows[1:] + shared_rows[:1]
    case.expect("out", [(a ^ b) + shared_tally for rows in zip(neighbours, private_rows)
                        for a, b in zip(*rows)])
    case.expect("global_rows", [word for row in global_rows for word in row])
    case.expect("global_tally", [sum(routes) - shared_tally])


@model("hip/tree-lookup")
def tree_lookup(case: Case) -> None:
    # These fit the links in case.toml.
    node_keys = [40, -10, 70, -50, 90, 75, 80]
    values = dict(zip(node_keys, case.random.signed(len(node_keys))))
    case.give("nodes", [word for key in node_keys for word in (0, 0, 0, 0, key, values[key])])
    keys = case.give("keys", node_keys + case.random.integers(case.integer("n") - len(node_keys), -70, 100))
    candidates = [[node_key for node_key in node_keys if node_key <= key] for key in keys]
    case.expect("out", [values[max(below)] if below else -1 for below in candidates])


@model("hip/struct-arguments")
def struct_arguments(case: Case) -> None:
    count = case.entries["particles"]["fields"][0]["value"]
    charges, time_step, field = (member["value"] for member in case.entries["forces"]["fields"])
    positions = case.give("positions", case.random.eighths(3 * count, 10))
    velocities = case.give("velocities", case.random.eighths(3 * count, 10))
    kinds = case.give("kinds", case.random.integers(count, 0, len(charges) - 1))
    for _ in range(case.integer("substeps")):
        for i in range(3 * count):
            particle, axis = divmod(i, 3)
            velocities[i] += charges[kinds[particle]] * time_step * field[axis]
            positions[i] += time_step * velocities[i]
            if axis == 1 and positions[i] < case.integer("floor_height"):
                velocities[i] = abs(velocities[i])
    case.expect("positions", positions)
    case.expect("velocities", velocities)


@model("hip/register-spills")
def register_spills(case: Case) -> None:
    words = 144
    keys = case.give("keys", case.random.unsigned(words))

    def mix(seed: int) -> int:
        state = [unsigned(seed * odd) for odd in range(1, 2 * words, 2)]
        for _ in range(seed % 4):
            for i, key in enumerate(keys):
                state[i] = unsigned(state[i] + (rotate_left(state[(i + 37) % words], 7) ^ key))
        return reduce(lambda digest, word: digest * 33 ^ word, state)

    case.expect("out", [mix(seed) for seed in case.give("seeds", case.random.unsigned(case.integer("n")))])
