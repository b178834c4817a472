from slgpn.cli.main import main

main()
