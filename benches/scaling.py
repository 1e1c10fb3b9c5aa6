"""Every command's time and memory, and every view's slowest frame, on made-up tables of rising size.

python benches/scaling.py [ROWS…]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from common import alloymap, cargo_bench

SYMBOLS = (
    "Al Ti V Cr Fe Co Ni Cu Mn Zr Nb Mo Hf Ta W Si Zn Sn Y Pd "
    "Ag Au Pt Ru Rh Re Ir Mg Sc Ga Ge In La Ce Nd Gd Dy Er Be Li"
)


def write_table(path: Path, rows: int, elements: int) -> None:
    """Alloys of four to six elements, whose phase and hardness follow two hidden descriptors, with noise."""
    rng, symbols = np.random.default_rng(rows + elements), SYMBOLS.split()[:elements]
    hidden, lines = rng.normal(size=(elements, 2)), ["Alloy,target,HV"]
    for _ in range(rows):
        chosen = rng.choice(elements, rng.integers(4, 7), replace=False)
        c = rng.dirichlet(np.full(len(chosen), 5))
        x, y = c @ (hidden[chosen] - hidden.mean(0)) + rng.normal(0, 0.08, 2)
        phase = ["FCC", "BCC", "FCC+BCC", "other"][2 * (x > 0) + (y > 0)]
        formula = "".join(f"{symbols[e]}{100 * share:.1f}" for e, share in zip(chosen, c, strict=True))
        lines.append(f"{formula},{phase},{500 + 200 * np.tanh(2 * x) + 100 * y * y:.0f}")
    path.write_text("\n".join(lines))


def measure(folder: Path, rows: int, elements: int) -> None:
    path, project = folder / "alloys.csv", folder / "p.alloymap"
    write_table(path, rows, elements)
    space = ["--elements", ",".join(SYMBOLS.split()[:8]), "--step", 3, "--want", "FCC"]
    commands: dict[str, list[object]] = {
        "inspect": ["inspect", path],
        "learn": ["learn", path, "--no-validate", "--out", project],
        "number": ["learn", path, "--no-validate", "--target", "HV"],
        "network": ["learn", path, "--no-validate", "--method", "network"],
        "validate": ["validate", path],
        "compare": ["compare", path],
        "compare HV": ["compare", path, "--target", "HV"],
        "predict": ["predict", project, "--file", path],
        "screen": ["screen", project, *space],
        "export": ["export", project, "--out", folder / "out"],
    }
    outcomes = {name: alloymap(*command) for name, command in commands.items()}
    print(f"{rows} × {elements}:", ", ".join(f"{name} {outcome.seconds:.2g} s" for name, outcome in outcomes.items()))
    views = cargo_bench("frames", path)
    slowest = sorted(views, key=lambda view: -views[view]["ms"])[:3]
    print(
        f"  at most {max(outcome.megabytes for outcome in outcomes.values()):.0f} MB;",
        f"project {project.stat().st_size / 1e6:.1f} MB; learning in the window {views['learning']['seconds']:.2g} s;",
        "slowest frames:",
        ", ".join(f"{view} {views[view]['ms']:.0f} ms" for view in slowest),
        flush=True,
    )


def main() -> None:
    for rows in [int(word) for word in sys.argv[1:]] or [150, 1500, 15_000]:
        for elements in (8, 40):
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), rows, elements)


if __name__ == "__main__":
    main()
