"""Settings, read from MARUTSUKE_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from marutsuke.engine.scoring import Runtime


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MARUTSUKE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("marutsuke", appauthor=False))
    database_url: str | None = None
    broker_url: str | None = None
    encoder: str | None = None
    device: str = "auto"
    public_url: str | None = None

    @property
    def runtime(self) -> Runtime:
        return Runtime(device=self.device, embeddings=self.data_dir / "embeddings")
