"""What a repair has changed so far, and why."""

from dataclasses import dataclass, field

from airflow_provider_monitor.capture.yaml_edit.edit import Keys


@dataclass
class ConfigPatch:
    changes: dict[Keys, object] = field(default_factory=dict)
    evidence: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_failed: bool = False

    def change(self, keys: Keys, value: object) -> None:
        self.changes[keys] = value

    def note(self, sentence: str) -> None:
        self.evidence.append(sentence)

    def warn(self, sentence: str) -> None:
        """For what could not be checked, and so is left to the reader."""
        self.warnings.append(sentence)

    def fail(self, sentence: str) -> None:
        self.note(sentence)
        self.has_failed = True
