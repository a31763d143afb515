from retold.cli.main import main

main()
