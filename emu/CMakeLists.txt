ra8_add_folder(isa system core ra8 cli)
