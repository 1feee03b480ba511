-- A legacy schema as Hibernate generates it: an id on every table, BIT(1) for booleans, DATETIME in the
-- server's zone (Seoul), nullable columns, and no unique key on a pair.

create table member (
    id                       bigint not null auto_increment primary key,
    created_at               datetime(6),
    updated_at               datetime(6),
    email                    varchar(255),
    nickname                 varchar(255),
    profile_image            varchar(255),
    role                     enum ('CREATOR', 'USER'),
    is_adult_content_visible bit(1) not null,
    is_active                bit(1) not null
);

-- A row means that the member's identity is verified.
create table auth (
    id         bigint not null auto_increment primary key,
    created_at datetime(6),
    member_id  bigint not null,
    foreign key (member_id) references member (id)
);

-- Only a follow or an unfollow updates a row. A double tap may have inserted a pair twice.
create table creator_following (
    id         bigint not null auto_increment primary key,
    created_at datetime(6),
    updated_at datetime(6),
    member_id  bigint not null,
    creator_id bigint not null,
    is_active  bit(1) not null,
    foreign key (member_id) references member (id),
    foreign key (creator_id) references member (id)
);

create table block_member (
    id                bigint not null auto_increment primary key,
    member_id         bigint not null,
    blocked_member_id bigint not null,
    is_active         bit(1) not null,
    foreign key (member_id) references member (id),
    foreign key (blocked_member_id) references member (id)
);

create table live_room (
    id              bigint not null auto_increment primary key,
    member_id       bigint not null,
    title           varchar(255),
    channel_name    varchar(255),
    begin_date_time datetime(6),
    is_adult        bit(1) not null,
    is_active       bit(1) not null,
    foreign key (member_id) references member (id)
);

create table community_post (
    id         bigint not null auto_increment primary key,
    created_at datetime(6),
    deleted_at datetime(6),
    writer_id  bigint not null,
    body       varchar(1000),
    price      integer not null default 0,
    is_adult   bit(1) not null,
    foreign key (writer_id) references member (id)
);

-- A member may buy a post again after a refund.
create table post_order (
    id          bigint not null auto_increment primary key,
    member_id   bigint not null,
    post_id     bigint not null,
    is_refunded bit(1) not null,
    foreign key (member_id) references member (id),
    foreign key (post_id) references community_post (id)
);
