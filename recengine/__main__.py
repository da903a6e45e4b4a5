from recengine.cli import main

main()
