"""What each language's finder works from."""

from dataclasses import dataclass

from agent_starter.detect.ci import Hints
from agent_starter.detect.table import Table
from agent_starter.detect.tree import Tree


@dataclass
class Survey:
    tree: Tree
    table: Table
    ci: Hints
