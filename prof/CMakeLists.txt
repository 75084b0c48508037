ra8_add_folder(model probe record store query export cli)
