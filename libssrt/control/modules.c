#include "libssrt/control/modules.h"

#include "libssrt/base/message.h"
#include "libssrt/base/origin.h"
#include "libssrt/sdk/text.h"

#include <dlfcn.h>
#include <string.h>

const struct ssrt_module *modules[MODULE_COUNT];
static char folder[PATH_MAX];

const char *ssrt_module_folder(void) {
    return folder;
}

/* Finds the folder of the modules, next to libssrt. The path is made absolute, because a module may
 * load another after the program has changed its working directory. */
static void find_folder(void) {
    Dl_info self;
    if (!dladdr(folder, &self))
        return;
    struct text text = TEXT_IN(folder);
    long size = self.dli_fname[0] == '/' ? 0 : sys(getcwd, folder, sizeof folder);
    if (size > 0) {
        text.size = (size_t)size - 1;
        text_add(&text, "/");
    }
    text_add_some(&text, self.dli_fname, (size_t)(text_base_name(self.dli_fname) - self.dli_fname));
    text_add(&text, "ssrt");
}

static const struct ssrt_module *load(const struct experiment *experiment) {
    const struct module_info *info = &module_infos[experiment->module];
    static char path[PATH_MAX];
    char symbol[64];
    struct text text = TEXT_IN(symbol);
    text_add(&text, "ssrt_module_");
    text_add(&text, info->name);
    text = TEXT_IN(path);
    text_add(&text, folder);
    text_add(&text, "/ssrt_");
    text_add(&text, info->name);
    text_add(&text, ".so");

    const struct ssrt_module *module = NULL;
    if (info->preloaded) {
        module = dlsym(RTLD_DEFAULT, symbol);
    } else {
        void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        module = object ? dlsym(object, symbol) : NULL;
    }
    const char *cause = dlerror();
    if (module || !origin_claim_first_error())
        return module;
    if (info->preloaded)
        message(MESSAGE_FATAL, "the ", experiment->name,
                " experiment must be preloaded: start the program with ssrun -exp ",
                experiment->name);
    else
        message(MESSAGE_FATAL, "cannot load the ", experiment->name, " experiment: ", cause);
    return NULL;
}

/* Modules start in reverse order. Wrappers that they install while starting then nest in the same
 * order as their preloaded hooks. */
bool modules_start(const struct settings *settings) {
    bool any = false;
    find_folder();
    for (int id = MODULE_COUNT; id--;) {
        const struct experiment *experiment = settings->experiments[id];
        const struct ssrt_module *module = experiment ? load(experiment) : NULL;
        if (module && (!module->start || module->start(settings))) {
            modules[id] = module;
            any = true;
        }
    }
    return any;
}
