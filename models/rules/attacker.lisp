;;; An attacker who clears a floor, room by room. Load `lookout.lisp` after it.
;;;
;;; After Best, Lebiere and Scarpinatto, section 5.2; a number in brackets is that of their sample production.
;;;
;;; All of a team have these rules, and `?body> rank` gives each its part: 1 leads, 2 goes in with the lead, and the
;;; others cover that pair. Ranks close up when someone falls.
;;;
;;; The lead's steps, for each room:
;;;
;;;   choose -> consider -> recall -> stack -> wait -> arm -> ready -> enter -> sweep -> size-up -> call -> choose
;;;                `-> way-back -> find-exit -> come-out -> choose,   or   -> finished -> begin
;;;
;;; While part of the room is unseen, `size-up` leads round a bend or across the floor, and back to `sweep`.

(clear-all)

(define-model attacker
  (sgp :esc t :egs 0.5                            ; noise in the choice between productions
       :bll 0.5 :blc 2 :ans 0.25 :rt -1.5 :lf 0.1) ; memories fade, and take effort to recall

  (chunk-type mission
    step
    legs    ; the step's movement: `idle` before it, `moving`, and then `there`
    here    ; the cleared space that the team works from
    room    ; the space that it is clearing
    shape   ;   and whether that is a room, a hall or outside
    drill   ; `door`, `bend` or `ground`,
    place   ;   which door or bend,
    side    ;   and the side of it to take,
    x y heading ; or where to stand, and which way to look
    ways    ; the ways on that it is considering: `doors` to rooms, then `exits` to the outside, then `windows`
    hot     ; the room in which an enemy was last seen or heard,
    hot-x hot-y ; and where
    tried   ; the last such room that it broke off a drill for
    scope   ; `everywhere` once a search of the rooms has not been enough
    before  ; the way back leads through memories no later than this, so it never goes in a circle
    search) ; when this search of the floor began: what was cleared in an earlier one does not count
  (chunk-type cleared-space cleared from search when)

  (define-chunks
    begin forget locate choose follow-up consider recall wait arm count toss await-blast enter sweep size-up
    find-unseen find-bend advance call way-back find-exit find-window come-out finished standby covering idle moving
    there ready ground doors exits windows everywhere coming-out go)
  (goal-focus (isa mission step begin))

  ;;; Starting: the space that the team stands in is the first to clear.

  (p forget-ground
     =goal> step begin
     ==>
     =goal> step forget
     +space> kind unseen :fresh t)

  (p look-about
     =goal> step forget
     ?space> state free
     ==>
     =goal> step locate
     +space> kind self)

  (p start-search
     =goal> step locate
     =space> kind self room =room time =now
     ==>
     =goal> step sweep legs idle here =room room =room drill bend before =now search =now
     +space> kind bend :fresh t) ; so that every bend is new to this search

  ;;; Choosing a room: the nearest opening to a space that the lead does not remember as cleared [1].

  (p find-nearest-opening
     =goal> step choose here =here
     ?imaginal> state free buffer empty
     ==>
     =goal> step consider ways doors
     +space> kind opening room =here - shape outside :attended nil :fresh t)

  (p try-to-recall-room
     =goal> step consider search =search
     =space> name =door beyond =room side =side
     ==>
     =goal> step recall place =door room =room side =side
     +retrieval> cleared =room search =search)

  (p pass-cleared-room
     =goal> step recall ways doors here =here
     =retrieval>
     ==>
     =goal> step consider
     +space> kind opening room =here - shape outside :attended nil)

  (p find-way-outside
     =goal> step consider ways doors here =here
     ?space> buffer failure
     ==>
     =goal> ways exits
     +space> kind opening room =here shape outside :attended nil)

  (p pass-known-ground
     =goal> step recall ways exits here =here
     =retrieval>
     ==>
     =goal> step consider
     +space> kind opening room =here shape outside :attended nil)

  (p find-nearest-window
     =goal> step consider ways exits scope everywhere here =here
     ?space> buffer failure
     ==>
     =goal> ways windows
     +space> kind window room =here :attended nil :fresh t)

  (p pass-window
     =goal> step recall ways windows here =here
     =retrieval>
     ==>
     =goal> step consider
     +space> kind window room =here :attended nil)

  (p pick-room
     =goal> step recall here =here place =door room =room side =side search =search
     ?retrieval> buffer failure
     ==>
     =goal> step stack legs idle drill door
     +signal> isa radio message door place =door room =here about =room side =side value =search)

  ;;; A room next door that is known to hold an enemy comes first.

  (p note-enemy
     =goal> step =step - hot =room
     =visual> relation enemy up t room =room x =x y =y
     ?weapon> state busy
     ==>
     =goal> hot =room hot-x =x hot-y =y
     =visual>)

  (p listen-to-shots
     =aural-location> kind shot friend nil name =sound
     ?aural> state free
     ?visual> enemy nil neutral nil
     ==>
     +body> isa turn to =sound
     +aural> isa sound name =sound)

  (p note-shots
     =goal> step =step
     =aural> kind shot room =room x =x y =y
     ==>
     =goal> hot =room hot-x =x hot-y =y)

  (p note-enemy-down
     =goal> hot =room hot-x =x
     =visual> relation enemy up nil room =room
     ==>
     =goal> hot-x nil)

  (p turn-on-hot-room
     =goal> step stack here =here - room =room hot =room hot-x =x - tried =room
     ?body> rank 1
     ?visual> enemy nil
     ?signal> state free
     ==>
     =goal> step choose tried =room)

  (p look-for-hot-room
     =goal> step choose here =here hot =room
     ?imaginal> state free buffer empty
     ==>
     =goal> step follow-up
     +space> kind opening room =here beyond =room - shape outside)

  (p pick-hot-room
     =goal> step follow-up here =here search =search
     =space> name =door beyond =room side =side
     ==>
     =goal> step stack legs idle drill door place =door room =room side =side
     +signal> isa radio message door place =door room =here about =room side =side value =search)

  (p leave-hot-room-for-later
     =goal> step follow-up here =here
     ?space> buffer failure
     ==>
     =goal> step consider ways doors
     +space> kind opening room =here - shape outside :attended nil :fresh t)

  ;;; Stacking: the lead by the door [3] with the second behind [4], or one on each wall before a bend.

  (p take-order
     =goal> step =step
     =inbox> message =drill place =place room =here about =room side =side value =search
     ?body> - rank 1
     ==>
     =goal> step stack legs idle drill =drill place =place here =here room =room side =side search =search)

  (p stack-first
     =goal> step stack legs idle place =place here =here side =side
     ?body> rank 1
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =place spot stack side =side room =here)

  (p stack-behind
     =goal> step stack legs idle drill door place =door here =here side =side
     ?body> rank 2
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =door spot stack side =side along 1.2 room =here)

  (p stack-on-far-wall
     =goal> step stack legs idle drill bend place =bend
     ?body> rank 2
     ?visual> enemy nil
     ==>
     =goal> legs moving side far
     +body> isa move to =bend spot stack side far)

  (p wait-for-second
     =goal> step stack legs there place =place
     ?body> rank 1
     ==>
     =goal> step wait
     +body> isa turn to =place
     +temporal> isa time)

  (p signal-ready
     =goal> step stack legs there place =place
     ?body> rank 2
     ==>
     =goal> step standby
     +body> isa turn to =place
     +signal> isa say to leader message ready place =place)

  (p hear-ready
     =goal> step wait place =place
     =inbox> message ready place =place
     ==>
     =goal> step arm)

  (p go-alone
     =goal> step wait
     ?body> alone t
     ==>
     =goal> step arm)

  (p stop-waiting
     =goal> step wait
     =temporal> > ticks 50 ; about 13 s
     ==>
     =goal> step arm)

  (p go-without-grenade
     =goal> step arm
     ==>
     =goal> step ready)

  ;;; group: grenades
  ;;; The lead throws one in from behind the jamb, and goes on the blast. It keeps its last two for known enemies.

  (p grenade-for-enemy
     =goal> step arm drill door place =door room =room hot =room
     ?weapon> grenades t
     ==>
     =goal> step toss
     +body> isa open door =door)

  (p grenade-count
     =goal> step arm drill door room =room - hot =room
     ?weapon> grenades t
     ==>
     =goal> step count
     +space> kind self)

  ;;; end of group

  (p spare-grenade
     =goal> step count place =door
     =space> kind self > grenades 2
     ==>
     =goal> step toss
     +body> isa open door =door)

  (p keep-grenades
     =goal> step count
     =space> kind self <= grenades 2
     ==>
     =goal> step ready)

  (p throw-grenade
     =goal> step toss place =door here =here
     ?body> state free
     ?weapon> state free
     ==>
     =goal> step await-blast hot nil
     +weapon> isa throw at =door spot threshold room =here ahead 4
     +temporal> isa time)

  (p throw-at-enemy
     =goal> step toss room =room hot =room hot-x =x hot-y =y
     ?body> state free
     ?weapon> state free
     ==>
     =goal> step await-blast hot nil
     +weapon> isa throw x =x y =y
     +temporal> isa time)

  (p hear-blast
     =goal> step await-blast
     =aural-location> kind blast
     ==>
     =goal> step ready)

  (p give-up-on-blast
     =goal> step await-blast
     =temporal> > ticks 37 ; longer than the throw and the fuse
     ==>
     =goal> step ready)

  ;;; Covering: the third and fourth close up by the door, and any others guard the rear.

  (p close-up
     =goal> step stack legs idle place =place here =here side =side
     ?body> - rank 1 - rank 2
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =place spot stack side =side along 2.2 room =here)

  (p watch-door
     =goal> step stack legs there place =place
     ?body> rank 3
     ==>
     =goal> step covering
     +body> isa turn to =place)

  (p watch-rear
     =goal> step stack legs there place =place
     ?body> - rank 1 - rank 2 - rank 3
     ==>
     =goal> step covering
     +body> isa turn to =place bearing 180 distance 10)

  ;;; group: covering
  ;;; The covering pair goes in to help as soon as those who entered are in a fight.

  (p cover-stand-by
     =goal> step covering legs there
     =inbox> message go side =side
     ==>
     =goal> legs ready side =side)

  ;; An enemy who is too far off to rush gets a grenade.
  (p throw-from-cover
     =visual> name =enemy relation enemy up t moving nil > range 9 < range 24
     ?body> - rank 1 - rank 2
     ?weapon> state free grenades t
     ==>
     =visual>
     +weapon> isa throw at =enemy)

  (p cover-go-in
     =goal> step covering legs ready
     =aural-location> kind shot
     ?body> - rank 1 - rank 2
     ==>
     =goal> step enter legs idle)

  ;;; end of group

  ;;; Going in. The first two have the same conditions and the same utility, so noise decides [5, 6].

  (p enter-left
     =goal> step ready drill door
     ?visual> enemy nil
     ==>
     =goal> step enter legs idle side left
     +signal> isa gesture message go side left)

  (p enter-right
     =goal> step ready drill door
     ?visual> enemy nil
     ==>
     =goal> step enter legs idle side right
     +signal> isa gesture message go side right)

  (p round-bend-low
     =goal> step ready drill bend
     ?visual> enemy nil
     ==>
     =goal> step enter legs idle
     +body> isa stance to crouching
     +signal> isa gesture message go side near)

  ;; The second takes the other side [7].

  (p take-right
     =goal> step standby
     =inbox> message go side left
     ?body> rank 2
     ==>
     =goal> step enter legs idle side right)

  (p take-left
     =goal> step standby
     =inbox> message go side right
     ?body> rank 2
     ==>
     =goal> step enter legs idle side left)

  (p round-bend-high
     =goal> step standby
     =inbox> message go side near
     ?body> rank 2
     ==>
     =goal> step enter legs idle side far)

  (p step-in
     =goal> step enter legs idle place =place here =here side =side
     ?signal> state free
     ==>
     =goal> legs moving
     +body> isa move to =place spot entry side =side room =here pace run)

  ;;; Sweeping [8], going round any bend, and calling the space clear [9].

  (p start-sweep
     =goal> step enter legs there
     ==>
     =goal> step sweep legs idle)

  (p sweep
     =goal> step sweep legs idle room =room
     ?body> state free
     ?visual> enemy nil unknown nil
     ==>
     =goal> legs moving
     +body> isa scan to =room arc 180)

  (p size-up-room
     =goal> step sweep legs there room =room
     ?body> rank 1
     ?visual> enemy nil unknown nil
     ==>
     =goal> step size-up
     +body> isa stance to standing
     +space> kind room name =room)

  (p await-call
     =goal> step sweep legs there
     ?body> - rank 1
     ==>
     =goal> step standby)

  (p pass-open-ground
     =goal> step size-up scope nil
     =space> kind room shape outside
     ==>
     =goal> step call
     +space> kind self)

  (p look-for-unseen-ground
     =goal> step size-up room =room
     =space> kind room shape =shape
     ==>
     =goal> step find-unseen shape =shape
     +space> kind unseen room =room)

  (p look-for-bend
     =goal> step find-unseen shape hall room =room
     =space> kind unseen x =x y =y heading =heading > range 2
     ==>
     =goal> step find-bend x =x y =y heading =heading
     +space> kind bend room =room visible t :attended nil)

  (p pick-bend
     =goal> step find-bend here =here room =room search =search
     =space> kind bend name =bend
     ==>
     =goal> step stack legs idle drill bend place =bend side near
     +signal> isa radio message bend place =bend room =here about =room side near value =search)

  (p find-no-bend
     =goal> step find-bend here =here room =room search =search x =x y =y
     ?space> buffer failure
     ==>
     =goal> step advance legs idle drill ground
     +signal> isa radio message ground x =x y =y room =here about =room value =search)

  (p pick-ground
     =goal> step find-unseen - shape hall here =here room =room search =search
     =space> kind unseen x =x y =y heading =heading > range 2
     ==>
     =goal> step advance legs idle drill ground x =x y =y heading =heading
     +signal> isa radio message ground x =x y =y room =here about =room value =search)

  (p peer-round
     =goal> step find-unseen
     =space> kind unseen x =x y =y heading =heading <= range 2
     ==>
     =goal> step advance legs idle drill ground x =x y =y heading =heading)

  (p hear-advance
     =goal> step =step
     =inbox> message ground x =x y =y room =here about =room value =search
     ?body> - rank 1
     ==>
     =goal> step advance legs idle drill ground x =x y =y heading nil here =here room =room search =search)

  (p advance-first
     =goal> step advance legs idle x =x y =y heading =heading
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move x =x y =y)

  (p advance-behind
     =goal> step advance legs idle x =x y =y heading nil
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move x =x y =y within 1.5)

  (p look-over-ground
     =goal> step advance legs there heading =heading
     ==>
     =goal> step sweep legs moving
     +body> isa turn heading =heading)

  (p wait-behind
     =goal> step advance legs there heading nil
     ==>
     =goal> step standby)

  (p note-the-time
     =goal> step find-unseen
     ?space> buffer failure
     ==>
     =goal> step call
     +space> kind self)

  (p call-clear
     =goal> step call here =here room =room search =search
     =space> time =now
     ?imaginal> state free
     ==>
     =goal> step choose here =room drill nil before =now
     +imaginal> isa cleared-space cleared =room from =here search =search when =now
     +signal> cmd radio message clear about =room room =here value =search when =now)

  (p hear-clear
     =goal> step =step
     =inbox> message clear about =room room =from value =search when =then
     ?body> - rank 1
     ?imaginal> state free
     ==>
     =goal> step standby here =room drill nil search =search before =then
     +imaginal> isa cleared-space cleared =room from =from search =search when =then)

  (p cool-off
     =goal> drill nil here =room hot =room
     ==>
     =goal> hot nil)

  ;; What leaves `imaginal` goes into declarative memory.
  (p memorise
     =imaginal>
     ==>
     -imaginal>)

  ;;; Coming back, when every opening leads to a cleared space [10].

  (p recall-way-back
     =goal> step consider - ways doors here =here before =before search =search
     ?space> buffer failure
     ==>
     =goal> step way-back
     +retrieval> cleared =here search =search <= when =before)

  (p find-way-back
     =goal> step way-back here =here
     =retrieval> from =from - from =here when =then
     ==>
     =goal> step find-exit room =from before =then
     +space> kind opening room =here beyond =from)

  (p find-window-back
     =goal> step find-exit here =here room =from
     ?space> buffer failure
     ==>
     =goal> step find-window
     +space> kind window room =here beyond =from)

  (p take-window-back
     =goal> step find-window
     =space>
     ==>
     =goal> step find-exit
     =space>)

  (p find-no-way-back
     =goal> step find-window
     ?space> buffer failure
     ==>
     =goal> step finished)

  (p call-coming-out
     =goal> step find-exit
     =space> name =door beyond =from
     ==>
     =goal> step come-out legs idle place =door here =from
     +signal> isa radio message coming-out place =door room =from)

  (p hear-coming-out
     =goal> step =step
     =inbox> message coming-out place =door room =from
     ?body> - rank 1
     ==>
     =goal> step come-out legs idle place =door here =from)

  (p come-out
     =goal> step come-out legs idle place =door here =here
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =door spot threshold room =here within 0.5)

  (p carry-on
     =goal> step come-out legs there
     ==>
     =goal> step standby)

  (p back-at-start
     =goal> step way-back here =here
     =retrieval> from =here
     ==>
     =goal> step finished)

  (p lose-the-way
     =goal> step way-back
     ?retrieval> buffer failure
     ==>
     =goal> step finished)

  ;; The engagement ends when the floor is truly clear. If it goes on, someone has slipped past, or is outside.
  (p search-again
     =goal> step finished
     ==>
     =goal> step begin scope everywhere)

  ;;; Closing ranks. Whoever is first and has no order to wait for, leads.

  (p lead-on
     =goal> step standby - drill bend - drill ground
     ?body> rank 1
     ==>
     =goal> step choose)

  (p lead-on-at-bend
     =goal> step standby drill bend
     ?body> rank 1
     ==>
     =goal> step sweep legs idle)

  (p lead-on-across-ground
     =goal> step standby drill ground
     ?body> rank 1
     ==>
     =goal> step sweep legs idle)

  (p take-over
     =goal> step covering
     ?body> rank 1
     ==>
     =goal> step standby)

  (p move-up
     =goal> step covering
     ?body> rank 2
     ==>
     =goal> step stack legs idle)

  ;;; Moving and fighting, at any step [2]. A fight suspends the step's movement, which then starts again.

  (p arrive
     =goal> legs moving
     ?body> state free
     ==>
     =goal> legs there)

  (p halt
     =goal> legs moving - step enter ; nobody stops in a doorway
     ?visual> enemy t
     ==>
     =goal> legs idle
     +body> isa move to self face threat)

  (p fire-aimed
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +body> isa turn to =enemy
     +weapon> isa fire at =enemy mode aimed)

  (p fire-hastily
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +body> isa turn to =enemy
     +weapon> isa fire at =enemy mode hasty)

  (p fire-close
     =visual> name =enemy relation enemy up t blocked nil < range 4
     ?weapon> state free loaded t
     ==>
     =visual>
     +body> isa turn to =enemy
     +weapon> isa fire at =enemy mode hasty)

  (p fire-point-blank
     =visual> name =enemy relation enemy up t blocked t < range 1.5
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p get-a-clear-line
     =visual> name =enemy relation enemy up t blocked t >= range 1.5
     ?body> state free
     ==>
     =visual>
     +body> isa move ahead 1 aside 0.2 face =enemy)

  (p turn-to-noise
     =goal> step =step - step sweep
     =aural-location> name =sound friend nil - kind shot
     ?visual> enemy nil unknown nil
     ==>
     +body> isa turn to =sound)

  ;; Shots from someone who was taken for a bystander call for a second look.
  (p look-again
     =aural-location> kind shot friend nil name =sound
     ?visual> enemy nil neutral t
     ==>
     +visual-location> relation neutral up t :nearest =sound)

  (p ignore-signal
     =inbox> message go
     ==>
     -inbox>)

  ;; Fighting comes before the drill, and a drill's exceptions before its rule.
  (spp (fire-aimed :u 10) (fire-hastily :u 9) (fire-close :u 15) (throw-from-cover :u 12) (fire-point-blank :u 10) (halt :u 15) (look-again :u 10)
       (look-for-hot-room :u 20) (turn-on-hot-room :u 10) (throw-at-enemy :u 10) (note-enemy-down :u 10) (find-nearest-window :u 10) (pass-open-ground :u 10) (cool-off :u 30)
       (go-without-grenade :u -10) (ignore-signal :u -10)))
