"""Delete expired jobs, and the uploads that nothing names and nobody has used for some days."""

import argparse


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=float, default=30, help="unused for at least so long (%(default)s)")
    parser.add_argument("--dry-run", action="store_true", help="list them, and delete nothing")
    parser.add_argument("--data-dir", metavar="DIR", help="where scenes and uploads are kept")


def run(options: argparse.Namespace) -> None:
    from contextlib import closing

    from compositor.service.storage import Storage
    from compositor.settings import load_settings

    with closing(Storage(load_settings(data_dir=options.data_dir))) as storage:
        sizes = storage.collect(options.days, options.dry_run)
    for name in sizes:
        print(name)
    print(
        f"{'Would delete' if options.dry_run else 'Deleted'} {len(sizes):,} ({sum(sizes.values()):,} bytes)"
    )
