from gnnrepro.runner.cli import main

raise SystemExit(main())
