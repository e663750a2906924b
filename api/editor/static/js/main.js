// Puts the page together.

import { mountKeys } from "./actions.js";
import { mountTables } from "./data/table.js";
import { mountDrops } from "./files/add.js";
import { loadSchemas } from "./form/schema.js";
import { mountNavigation } from "./navigation.js";
import { mountNotices } from "./notices.js";
import { mountData } from "./panels/data.js";
import { mountDepthbar } from "./panels/depthbar.js";
import { mountLayers } from "./panels/layers.js";
import { mountProperties } from "./panels/properties.js";
import { mountScenes } from "./panels/scenes.js";
import { mountSizes } from "./panels/sizes.js";
import { mountTimeline } from "./panels/timeline.js";
import { mountToolbar } from "./panels/toolbar.js";
import { mountViewbar } from "./panels/viewbar.js";
import { mountSessions } from "./scene/sessions.js";
import { mountCamera } from "./stage/camera.js";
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
mountTables();

mountCamera();
mountPicture();
mountHover();
mountHandles();
mountWriting();

mountPointer();
mountNudge();
mountPlaying();
mountKeys();
mountDrops();
mountSessions();

await loadSchemas();
mountProperties();
mountDepthbar();
mountTimeline();
mountNavigation();
