from netrake.cli import main

main()
