"""Each system's guide to the practice table, or a plain one for a system that has none."""

from service import catalogue
from service.play.guide import Guide
from service.play.system import AnySystem


def guide_to(system: AnySystem) -> Guide:
    # Systems written for the first release keep theirs in a module named `practice`.
    module = catalogue.modules_named("practice").get(system.name)
    return system.guide or (module.GUIDE if module else Guide(hint=system.ruleset.how_to_start))


def guides(systems: catalogue.Systems | None = None) -> dict[str, Guide]:
    return {name: guide_to(each) for name, each in (systems or catalogue.built_in()).items()}
