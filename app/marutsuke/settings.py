"""Settings, read from MARUTSUKE_* environment variables."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, IPvAnyNetwork, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from marutsuke.engine.presets import NO_ENCODER
from marutsuke.engine.scoring import Runtime, ScorerChoice


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MARUTSUKE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("marutsuke", appauthor=False))
    database_url: str | None = None
    broker_url: str | None = None
    encoder: str | None = None
    device: str = "auto"
    public_url: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    requests_per_minute: PositiveInt = 12_000
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_listed)] = ()
    """Private networks that webhooks may reach."""

    def with_encoder(self, choice: ScorerChoice) -> ScorerChoice:
        """A scorer that names no encoder gets this site's, unless that leaves it none to tune."""
        if choice.encoder or (self.encoder == NO_ENCODER and choice.name != "kernel"):
            return choice
        return replace(choice, encoder=self.encoder)

    @property
    def runtime(self) -> Runtime:
        return Runtime(device=self.device, embeddings=self.shared_embeddings)

    @property
    def shared_embeddings(self) -> Path:
        """For commands that read a file, which belongs to no question."""
        return self.data_dir / "embeddings"

    def runtime_for(self, question_id: int) -> Runtime:
        """Each question has its own embeddings, so that they can be deleted with its answers."""
        return replace(self.runtime, embeddings=self.question_folder("vectors", question_id))

    def question_folder(self, kind: Literal["models", "vectors"], question_id: int) -> Path:
        return self.data_dir / kind / str(question_id)
