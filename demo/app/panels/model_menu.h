// Choosing a model, and waiting for it.
#pragma once

#include "app/state/app.h"

namespace fn::app {

/// A menu of no model, the listed ones that have this use, and a file. Gives the name that was picked, which is empty
/// for no model. A file is asked for through the dialog.
std::optional<std::string> model_menu(App& app, models::Use use, const std::string& in_use, FilePurpose file_purpose);

/// What a busy loader is doing, and a button that cancels it.
void draw_load_progress(ModelLoader& loader);

} // namespace fn::app
