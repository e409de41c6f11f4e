// Takes the chosen links back to the LMS. Without this, the form's button does.
"use strict";

document.querySelector("form[data-return]")?.submit();
