from midrib.cli import main

main()
