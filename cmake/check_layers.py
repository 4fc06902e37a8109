"""Fails if the product's folders include each other in a cycle, or a type name has two definitions.

Run it from the top of the repository. `./dev lint` does.
"""
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PRODUCT = ["base", "client", "cmdline", "import", "level", "net", "proto", "server", "src"]
INCLUDE_ROOTS = [".", "client", "proto", "server", "src"]

# For each folder, the folders that it includes, each with one #include that shows it.
Graph = dict[Path, dict[Path, str]]


def sources() -> list[Path]:
    return sorted(path for top in [*PRODUCT, "include"] for path in Path(top).rglob("*.[ch]"))


def include_graph() -> Graph:
    graph: Graph = defaultdict(dict)
    for source in sources():
        for name in re.findall(r'^#include "(.+)"', source.read_text("utf-8"), re.M):
            candidates = (Path(root, name) for root in [str(source.parent), *INCLUDE_ROOTS])
            header = next((path for path in candidates if path.is_file()), None)
            folder = header.resolve().relative_to(Path.cwd()).parent if header else source.parent
            if folder != source.parent:
                graph[source.parent].setdefault(folder, f"{source} includes {name}")
    return dict(graph)


def shortest_cycle(graph: Graph, start: Path) -> list[Path]:
    paths, seen = [[start]], {start}
    for path in paths:
        for folder in graph.get(path[-1], {}):
            if folder == start:
                return path
            if folder not in seen:
                seen.add(folder)
                paths.append([*path, folder])
    return []


def include_cycles() -> Iterator[str]:
    graph = include_graph()
    cycles = {frozenset(cycle): cycle for start in graph if (cycle := shortest_cycle(graph, start))}
    for cycle in cycles.values():
        steps = (graph[a][b] for a, b in zip(cycle, [*cycle[1:], cycle[0]]))
        yield "include cycle between folders:\n    " + "\n    ".join(steps)


def repeated_types() -> Iterator[str]:
    definition = re.compile(r"\b(?:struct|union|enum) (tl_\w+) \{|^\} (tl_\w+);"
                            r"|^typedef (?!struct |union |enum )[^(;{]*\b(tl_\w+)[(;]", re.M)
    places: dict[str, set[str]] = defaultdict(set)
    for source in sources():
        for names in definition.findall(source.read_text("utf-8")):
            places["".join(names)].add(str(source))
    for name, files in sorted(places.items()):
        if len(files) > 1:
            yield f"{name} is defined more than once: {', '.join(sorted(files))}"


if __name__ == "__main__":
    sys.exit("\n".join([*include_cycles(), *repeated_types()]) or None)
