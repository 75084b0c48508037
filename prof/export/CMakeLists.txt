ra8_library(ra8_export ra8_query ra8_viewer)
