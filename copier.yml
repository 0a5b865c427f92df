_subdirectory: template
