def main() -> None:
    try:
        from touchjudge.cli.main import main as run

        run()
    except KeyboardInterrupt:
        # Typer handles Ctrl-C only once it is imported.
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
