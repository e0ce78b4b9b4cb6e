"""Builds the package from the metadata in settings.ini."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]

setup(
    name=settings["lib_name"],
    version=settings["version"],
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    author=settings["author"],
    keywords=settings["keywords"].split(),
    license="Apache-2.0",
    python_requires=f">={settings['min_python']}",
    packages=[*find_packages(include=["lattice_nb*"]), "lattice_nb.data"],
    package_dir={"lattice_nb": "lattice_nb", "lattice_nb.data": "data"},
    package_data={
        "lattice_nb": ["py.typed", "__init__.pyi", "static/*"],
        "lattice_nb.data": ["*.csv", "*.json", "*.toml", "*.txt", "*.md"],
    },
    install_requires=settings["requirements"].split(),
    extras_require={
        extra: settings[f"{extra}_requirements"].split() for extra in ("lab", "embeddings", "cluster", "dev")
    },
    entry_points={"console_scripts": settings["console_scripts"].split()},
)
