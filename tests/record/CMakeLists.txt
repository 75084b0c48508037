ra8_tests(ra8_record ra8_store)
