// Puts the page together.

import { mountKeys } from "./actions.js";
import { mountChecks } from "./data/checks.js";
import { mountJobs } from "./data/download.js";
import { mountTables } from "./data/tables.js";
import { mountDrops } from "./files/add.js";
import { loadSchemas } from "./form/schema.js";
import { mountNavigation } from "./navigation.js";
import { mountNotices } from "./notices.js";
import { mountData } from "./panels/data.js";
import { mountDepthbar } from "./panels/depthbar.js";
import { mountLayers } from "./panels/layers.js";
import { mountProperties } from "./panels/properties.js";
import { mountScenes } from "./panels/scenes.js";
import { mountShowing } from "./panels/showing.js";
import { mountSizes } from "./panels/sizes.js";
import { mountTimeline } from "./panels/timeline.js";
import { mountToolbar } from "./panels/toolbar.js";
import { mountViewbar } from "./panels/viewbar.js";
import { mountSessions } from "./scene/sessions.js";
import { mountCamera } from "./stage/camera.js";
import { mountFindings } from "./stage/findings.js";
import { mountHandles } from "./stage/handles.js";
import { mountHover } from "./stage/hover.js";
import { mountNudge } from "./stage/nudge.js";
import { mountPicture } from "./stage/picture.js";
import { mountPlaying } from "./stage/playing.js";
import { mountPointer } from "./stage/pointer.js";
import { mountWriting } from "./stage/writing.js";
import { standingNotices } from "./status.js";

mountNotices(standingNotices);
mountToolbar();
mountViewbar();
mountLayers();
mountScenes();
mountSizes();
mountData();
mountShowing();
mountTables();
mountJobs();
mountChecks();

mountCamera();
mountPicture();
mountHover();
mountFindings();
mountHandles();
mountWriting();

mountPointer();
mountNudge();
mountPlaying();
mountKeys();
mountSessions();
mountDrops();

await loadSchemas();
mountProperties();
mountDepthbar();
mountTimeline();
mountNavigation();
