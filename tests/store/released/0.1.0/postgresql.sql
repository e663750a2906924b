CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.assets (
    id character varying(71) NOT NULL,
    media_type character varying(64) NOT NULL,
    width integer,
    height integer,
    bytes bigint NOT NULL,
    last_used timestamp with time zone NOT NULL
);
CREATE TABLE public.scenes (
    id character varying(64) NOT NULL,
    revision bigint NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    updated timestamp with time zone NOT NULL,
    document text NOT NULL
);
CREATE TABLE public.secrets (
    name character varying(32) NOT NULL,
    value character varying(128) NOT NULL
);
CREATE TABLE public.uses (
    scene_id character varying(64) NOT NULL,
    asset_id character varying(71) NOT NULL
);
INSERT INTO public.alembic_version VALUES ('2');
INSERT INTO public.assets VALUES ('sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209', 'image/png', 40, 30, 570, '2027-01-01 12:15:55.272487+00');
INSERT INTO public.assets VALUES ('sha256:134eb56e6f59a1658ff79117ee58be852bf522c07188198cf28421808d927e74', 'image/svg+xml', 40, 30, 424, '2027-01-01 12:15:55.291059+00');
INSERT INTO public.assets VALUES ('sha256:4851ebb1258ea4482233a44aa72798322d10412129d7f2a294470eefc7381a04', 'image/jpeg', 30, 40, 1416, '2027-01-01 12:15:55.399584+00');
INSERT INTO public.scenes VALUES ('0664011a11c5b2822c58d65403319060', 3, 96, 64, '2027-01-01 12:15:55.40097+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"layer-2","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":50.0,"y":30.0,"anchor":"center","scale":[2.0,1.0],"rotation":20.0,"flip":"x"},{"id":"layer-3","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","corners":[[5.0,5.0],[80.0,10.0],[70.0,60.0],[10.0,50.0]],"opacity":0.5,"label":"a"},{"id":"é ?#%","image":"sha256:4851ebb1258ea4482233a44aa72798322d10412129d7f2a294470eefc7381a04","x":60.0,"y":20.0},{"id":"layer-1","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":8.0,"y":6.0,"width":60.0,"height":40.0,"fit":"cover","focus":[0.2,0.8],"crop":[2.0,2.0,30.0,20.0],"radius":5.0}]}');
INSERT INTO public.scenes VALUES ('0664011a11d6c9b91ee307e003c51a76', 1, 96, 64, '2027-01-01 12:15:55.385613+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"floor","fill":"teal","y":40.0,"width":96.0,"height":24.0},{"id":"layer-2","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":20.0,"snap":false,"shadow":{"x":3.0,"y":3.0,"blur":2.0,"color":"#0008"}},{"id":"layer-3","text":"Half of it","x":8.0,"y":6.0,"width":60.0,"height":40.0,"size":14.0,"align":"center","outline":{"width":2.0,"color":"red"}},{"id":"layer-4","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","y":10.0,"reflection":{"onto":"floor","gap":2.0},"blur":1.5}]}');
INSERT INTO public.scenes VALUES ('0664011a11ddff048a924d9209358c80', 1, 96, 64, '2027-01-01 12:15:55.387453+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"base","fill":"gold","x":8.0,"y":6.0,"width":60.0,"height":40.0,"shape":"ellipse"},{"id":"layer-2","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","blend":"multiply","clip":"base","displace":{"map":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","amount":3.0}},{"id":"layer-3","layers":[{"id":"layer-4","fill":"blue","shape":[[0.0,0.0],[40.0,9.0],[9.0,40.0]]}],"mask":{"image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209"}},{"id":"layer-5","adjust":[{"saturation":0.5},{"hue":40.0}]}]}');
INSERT INTO public.scenes VALUES ('0664011a11e3f36d0191fa87ae8ac26d', 1, 96, 64, '2027-01-01 12:15:55.388969+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"layer-1","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":8.0,"y":6.0,"width":60.0,"height":40.0,"sampling":"nearest","depth":{"map":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","white":"near"}},{"id":"layer-2","fill":"#f008","x":8.0,"y":6.0,"width":60.0,"height":40.0,"depth":[0.0,1.0,1.0,0.0]},{"id":"layer-3","fill":"#00f8","depth":0.4,"blend":"screen"}]}');
INSERT INTO public.scenes VALUES ('0664011a11e8d761a3b5faf66935811a', 1, 96, 64, '2027-01-01 12:15:55.390218+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"layer-1","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":8.0,"y":6.0,"width":60.0,"height":40.0,"fit":"cover","focus":[0.2,0.8],"crop":[2.0,2.0,30.0,20.0],"radius":5.0},{"id":"layer-2","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":50.0,"y":30.0,"anchor":"center","scale":[2.0,1.0],"rotation":20.0,"flip":"x"},{"id":"layer-3","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","corners":[[5.0,5.0],[80.0,10.0],[70.0,60.0],[10.0,50.0]],"opacity":0.5,"label":"a"}],"antialias":"msaa","blend_space":"linear"}');
INSERT INTO public.scenes VALUES ('0664011a11eda8fef3c8c570bdc8da10', 1, 96, 64, '2027-01-01 12:15:55.391445+00', '{"width":96,"height":64,"background":"white","layers":[{"id":"layer-1","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":0.0,"state":{"depth_test":"less-equal","stencil":{"compare":"equal","ref":0,"pass":"increment-clamp"}}},{"id":"layer-2","image":"sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209","x":20.0,"state":{"depth_test":"less-equal","stencil":{"compare":"equal","ref":0,"pass":"increment-clamp"}}}],"order":"listed"}');
INSERT INTO public.secrets VALUES ('links', 'HYnk20PcRrDglIqxzrOcf3WJND-HfcWS6gmRA8hPMDM');
INSERT INTO public.uses VALUES ('0664011a11c5b2822c58d65403319060', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11d6c9b91ee307e003c51a76', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11ddff048a924d9209358c80', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11e3f36d0191fa87ae8ac26d', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11e8d761a3b5faf66935811a', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11eda8fef3c8c570bdc8da10', 'sha256:15b15b5932dbb44c966279360df29f71dc6d50e6edd5baaacde3b5d01dec7209');
INSERT INTO public.uses VALUES ('0664011a11c5b2822c58d65403319060', 'sha256:4851ebb1258ea4482233a44aa72798322d10412129d7f2a294470eefc7381a04');
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.assets
    ADD CONSTRAINT assets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scenes
    ADD CONSTRAINT scenes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.uses
    ADD CONSTRAINT uses_pkey PRIMARY KEY (scene_id, asset_id);
CREATE INDEX ix_uses_asset_id ON public.uses USING btree (asset_id);
ALTER TABLE ONLY public.uses
    ADD CONSTRAINT uses_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES public.assets(id);
ALTER TABLE ONLY public.uses
    ADD CONSTRAINT uses_scene_id_fkey FOREIGN KEY (scene_id) REFERENCES public.scenes(id) ON DELETE CASCADE;
