;;; An attacker who clears a floor, room by room. Load `lookout.lisp` after it.
;;;
;;; After Best, Lebiere and Scarpinatto, section 5.2; a number in brackets is that of their sample production.
;;;
;;; All of a team have these rules, and `?body> rank` gives each its part: 1 leads, 2 goes in with the lead, and the
;;; others cover that pair. Ranks close up when someone falls.
;;;
;;; The lead's steps, for each room:
;;;
;;;   choose -> consider -> recall -> stack -> wait -> ready -> enter -> sweep -> find-bend -> call -> choose
;;;                `-> way-back -> find-exit -> come-out -> choose,   or   -> finished -> begin

(clear-all)

(define-model attacker
  (sgp :esc t :egs 0.5                            ; noise in the choice between productions
       :bll 0.5 :blc 2 :ans 0.25 :rt -1.5 :lf 0.1) ; memories fade, and take effort to recall

  (chunk-type mission
    step
    legs    ; the step's movement: `idle` before it, `moving`, and then `there`
    here    ; the cleared space that the team works from
    room    ; the space that it is clearing
    drill   ; `door` or `bend`,
    place   ;   which one,
    side    ;   and the side of it to take
    before  ; the way back leads through memories no later than this, so it never goes in a circle
    search) ; when this search of the floor began: what was cleared in an earlier one does not count
  (chunk-type cleared-space cleared from search when)

  (define-chunks
    begin locate choose consider recall wait enter sweep find-bend call way-back find-exit come-out finished
    standby covering step-out toss step-back await-blast idle moving there ready grenade coming-out go)
  (goal-focus (isa mission step begin))

  ;;; Starting: the space that the team stands in is the first to clear.

  (p look-about
     =goal> step begin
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
     =goal> step consider
     +space> kind opening room =here - shape outside :attended nil :fresh t)

  (p try-to-recall-room
     =goal> step consider search =search
     =space> name =door beyond =room side =side
     ==>
     =goal> step recall place =door room =room side =side
     +retrieval> cleared =room search =search)

  (p pass-cleared-room
     =goal> step recall here =here
     =retrieval>
     ==>
     =goal> step consider
     +space> kind opening room =here - shape outside :attended nil)

  (p pick-room
     =goal> step recall here =here place =door room =room side =side search =search
     ?retrieval> buffer failure
     ==>
     =goal> step stack legs idle drill door
     +signal> isa radio message door place =door room =here about =room side =side value =search)

  ;;; Stacking: the lead by the door [3] with the second behind [4], or one on each wall before a bend.

  (p take-order
     =goal>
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
     =goal> step ready)

  (p go-alone
     =goal> step wait
     ?body> alone t
     ==>
     =goal> step ready)

  (p stop-waiting
     =goal> step wait
     =temporal> > ticks 50 ; about 13 s
     ==>
     =goal> step ready)

  ;;; A second who has a grenade throws it in before signalling.

  (p signal-grenade
     =goal> step stack legs there drill door place =door here =here
     ?body> rank 2
     ?weapon> grenades t
     ==>
     =goal> step step-out
     +signal> isa gesture to leader message grenade
     +body> isa move to =door spot threshold room =here face =door)

  (p open-door
     =goal> step step-out place =door
     ?body> state free
     ==>
     =goal> step toss
     +body> isa open door =door)

  (p throw-grenade
     =goal> step toss place =door here =here
     ?body> state free
     ?weapon> state free
     ==>
     =goal> step step-back
     +weapon> isa throw at =door spot threshold room =here ahead 4.5)

  (p get-behind-wall
     =goal> step step-back place =door here =here side =side
     ?weapon> state free
     ==>
     =goal> step await-blast
     +body> isa move to =door spot stack side =side along 1.2 room =here pace run face =door
     +temporal> isa time)

  (p signal-after-blast
     =goal> step await-blast place =door
     =temporal> > ticks 32 ; a little longer than the fuse
     ==>
     =goal> step standby
     +signal> isa say to leader message ready place =door)

  (p wait-for-blast
     =goal> step wait
     =inbox> message grenade
     ==>
     +temporal> isa time)

  ;;; Covering: the third watches the door from a distance, and any others guard the rear.

  (p cover-door
     =goal> step stack legs idle place =place here =here
     ?body> rank 3
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =place spot post along 2 room =here)

  (p cover-rear
     =goal> step stack legs idle place =place here =here side =side
     ?body> - rank 1 - rank 2 - rank 3
     ?visual> enemy nil
     ==>
     =goal> legs moving
     +body> isa move to =place spot stack side =side along 3 room =here)

  (p watch-door
     =goal> step stack legs there place =place
     ?body> rank 3
     ==>
     =goal> step covering
     +body> isa turn to =place)

  (p watch-rear
     =goal> step stack legs there
     ?body> - rank 1 - rank 2 - rank 3
     ==>
     =goal> step covering
     +body> isa turn bearing 180)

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

  (p look-for-bend
     =goal> step sweep legs there room =room
     ?body> rank 1
     ?visual> enemy nil unknown nil
     ==>
     =goal> step find-bend
     +body> isa stance to standing
     +space> kind bend room =room :attended nil)

  (p await-call
     =goal> step sweep legs there
     ?body> - rank 1
     ==>
     =goal> step standby)

  (p pick-bend
     =goal> step find-bend here =here room =room search =search
     =space> kind bend name =bend
     ==>
     =goal> step stack legs idle drill bend place =bend side near
     +signal> isa radio message bend place =bend room =here about =room side near value =search)

  (p note-the-time
     =goal> step find-bend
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
     =goal>
     =inbox> message clear about =room room =from value =search when =then
     ?body> - rank 1
     ?imaginal> state free
     ==>
     =goal> step standby here =room drill nil search =search before =then
     +imaginal> isa cleared-space cleared =room from =from search =search when =then)

  ;; What leaves `imaginal` goes into declarative memory.
  (p memorise
     =imaginal>
     ==>
     -imaginal>)

  ;;; Coming back, when every opening leads to a cleared space [10].

  (p recall-way-back
     =goal> step consider here =here before =before search =search
     ?space> buffer failure
     ==>
     =goal> step way-back
     +retrieval> cleared =here search =search <= when =before)

  (p find-way-back
     =goal> step way-back here =here
     =retrieval> from =from - from =here when =then
     ==>
     =goal> step find-exit before =then
     +space> kind opening room =here beyond =from)

  (p call-coming-out
     =goal> step find-exit
     =space> name =door beyond =from
     ==>
     =goal> step come-out legs idle place =door here =from
     +signal> isa radio message coming-out place =door room =from)

  (p hear-coming-out
     =goal>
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

  ;; The engagement ends when the floor is truly clear. If it goes on, someone has slipped past.
  (p search-again
     =goal> step finished
     ==>
     =goal> step begin)

  ;;; Closing ranks. Whoever is first and has no order to wait for, leads.

  (p lead-on
     =goal> step standby - drill bend
     ?body> rank 1
     ==>
     =goal> step choose)

  (p lead-on-at-bend
     =goal> step standby drill bend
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
     =goal> - step sweep
     =aural-location> name =sound friend nil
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
  (spp (fire-aimed :u 10) (fire-hastily :u 9) (fire-point-blank :u 10) (halt :u 15) (look-again :u 10)
       (signal-grenade :u 10) (ignore-signal :u -10)))
