"""Settings, read from MARUTSUKE_* environment variables."""

from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from marutsuke.engine.presets import NO_ENCODER
from marutsuke.engine.scoring import Runtime, ScorerChoice


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MARUTSUKE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("marutsuke", appauthor=False))
    database_url: str | None = None
    broker_url: str | None = None
    encoder: str | None = None
    device: str = "auto"
    public_url: str | None = None

    def with_encoder(self, choice: ScorerChoice) -> ScorerChoice:
        """A scorer that names no encoder gets this site's, unless that leaves it none to tune."""
        if choice.encoder or (self.encoder == NO_ENCODER and choice.name != "kernel"):
            return choice
        return replace(choice, encoder=self.encoder)

    @property
    def runtime(self) -> Runtime:
        return Runtime(device=self.device, embeddings=self.data_dir / "embeddings")
