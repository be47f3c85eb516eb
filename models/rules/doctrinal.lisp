;;; A doctrinal defender. Load `lookout.lisp` after it.
;;;
;;; Each pair lies as far as it can from one entrance of the nearest hall, and fires on whoever comes in. It warns the
;;; others, who make ready a room on the far side, and it withdraws to them by turns. Where the hall has no entrance,
;;; each pair holds its own room.
;;;
;;;   start -> muster -> find-hall -> find-entrance -> find-post -> choose-post -> take-post -> hold <-> fight
;;;                                                        ^------------ break-off -------------------------'

(clear-all)

(define-model doctrinal
  (sgp :esc t :egs 0.5)

  (chunk-type defend style step room opening post partner orders turn)
  (chunk-type (defence (:include defend))
    ;; `room` is the room that it holds, `opening` the one that it covers, and `post` its rank, which picks its post
    first         ; `t` for the one of a pair who moves first
    outpost       ; `t` while it watches an entrance
    stance        ; the stance for its post
    told          ; `t` once it has given a warning
    rally way-in) ; the room to withdraw to, and the opening to cover there
  (define-chunks
    doctrinal start muster find-hall find-entrance find-approach find-post choose-post choose-side take-post hold fight
    check-approach find-rally break-off seek-exit covering contact rally cover-me)
  (goal-focus (isa defend style doctrinal step start))

  ;;; Pairing off. The second of a pair is the one whose partner comes just before it.

  (p muster
     =goal> style doctrinal step start
     ==>
     =goal> step muster
     +space> kind self)

  (p be-first
     =goal> step muster
     =space> room =room rank =rank partner =partner - previous =partner
     ==>
     =goal> step find-hall room =room partner =partner post =rank first t
     +space> kind room shape hall)

  (p be-second
     =goal> step muster
     =space> room =room rank =rank partner =partner previous =partner
     ==>
     =goal> step find-hall room =room partner =partner post =rank
     +space> kind room shape hall)

  (p be-single
     =goal> step muster
     =space> room =room rank =rank name =me partner nil
     ==>
     =goal> step find-hall room =room partner =me post =rank first t
     +space> kind room shape hall)

  ;;; group: outposts

  (p look-for-first-entrance
     =goal> step find-hall <= post 2
     =space> name =hall
     ==>
     =goal> step find-entrance
     +space> kind opening room =hall shape outside x lowest y lowest)

  (p look-for-second-entrance
     =goal> step find-hall > post 2
     =space> name =hall
     ==>
     =goal> step find-entrance
     +space> kind opening room =hall shape outside x highest y highest)

  ;;; end of group

  (p watch-entrance
     =goal> step find-entrance
     =space> name =entrance room =hall
     ==>
     =goal> step choose-post outpost t room =hall opening =entrance
     +space> kind post room =hall covers =entrance distance highest)

  (p find-no-hall
     =goal> step find-hall
     ?space> state free
     ==>
     =goal> step find-entrance
     -space>)

  (p hold-own-room
     =goal> step find-entrance room =room
     ?space> state free - buffer full
     ==>
     =goal> step find-approach
     +space> kind opening room =room exits highest x lowest y lowest)

  (p cover-approach
     =goal> step find-approach
     =space> name =opening
     ==>
     =goal> step find-post opening =opening)

  (p know-no-approach
     =goal> step find-approach
     ?space> buffer failure
     ==>
     =goal> step take-post stance crouching)

  ;;; Taking a post

  (p find-post
     =goal> step find-post room =room opening =opening
     ==>
     =goal> step choose-post outpost nil
     +body> isa stance to standing
     +space> kind post room =room covers =opening rank 1)

  ;;; group: support
  ;;; Those who hold a room take different posts, so that their fire crosses and one grenade does not reach them all.

  (p find-supporting-post
     =goal> step find-post room =room opening =opening post =rank > post 1
     ==>
     =goal> step choose-post outpost nil
     +body> isa stance to standing
     +space> kind post room =room covers =opening <= rank =rank rank highest)

  ;;; end of group

  (p run-to-post
     =goal> step choose-post
     =space> name =post cover nil
     ==>
     =goal> step take-post stance prone
     +body> isa move to =post pace run)

  (p run-to-cover
     =goal> step choose-post
     =space> name =post cover t
     ==>
     =goal> step take-post stance crouching
     +body> isa move to =post pace run)

  (p stay-put
     =goal> step choose-post
     ?space> buffer failure
     ==>
     =goal> step take-post stance crouching)

  (p get-down
     =goal> step take-post stance =stance
     ?body> state free
     ==>
     =goal> step fight
     +body> isa stance to =stance)

  ;;; Fighting

  (p fire-close
     =goal> style doctrinal - step take-post
     =visual> name =enemy relation enemy up t blocked nil < range 6
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p fire-from-post
     =goal> style doctrinal - step take-post
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode aimed)

  (p fire-on-the-move
     =goal> style doctrinal step take-post
     =visual> name =enemy relation enemy up t blocked nil < range 8
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p engage
     =goal> step hold
     ?weapon> state busy
     ==>
     =goal> step fight orders contact)

  (p face-enemy
     =goal> step fight
     =visual> relation enemy up t name =enemy
     ?weapon> state busy
     ?body> state free
     ==>
     =goal> orders contact
     =visual>
     +body> isa turn to =enemy)

  (p face-opening
     =goal> step fight opening =opening
     ?visual> enemy nil unknown nil
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p keep-facing
     =goal> step fight opening nil
     ?visual> enemy nil unknown nil
     ==>
     =goal> step hold)

  ;;; Listening

  (p listen
     =goal> step hold
     =aural-location> name =sound friend nil - kind grenade - kind blast
     ?visual> enemy nil unknown nil
     ?aural> state free
     ==>
     +aural> isa sound name =sound)

  (p face-intruder
     =goal> step hold room =room
     =aural> name =sound room =room
     ==>
     +body> isa turn to =sound)

  (p trace-noise
     =goal> step hold room =room
     =aural> name =sound - room =room
     ==>
     =goal> step check-approach
     +space> kind opening room =room approach t :from =sound)

  (p keep-post
     =goal> step check-approach opening =opening
     =space> name =opening
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p change-post
     =goal> step check-approach outpost nil - opening =opening
     =space> name =opening
     ==>
     =goal> step find-post opening =opening)

  (p find-no-approach
     =goal> step check-approach
     ?space> state free
     ==>
     =goal> step hold
     -space>)

  ;;; group: warnings

  (p warn-of-contact
     =goal> style doctrinal orders contact told nil room =room opening =opening
     ?signal> state free
     ==>
     =goal> told t
     +signal> isa radio message contact room =room place =opening)

  (p heed-warning
     =goal> step hold outpost nil room =room
     =inbox> message contact place =place - room =room
     ?visual> enemy nil
     ==>
     =goal> step check-approach
     +space> kind opening room =room approach t :from =place)

  (p leave-quiet-entrance
     =goal> step hold outpost t room =hall opening =entrance
     =inbox> message contact - place =entrance
     ==>
     =goal> step find-rally
     +space> kind opening room =hall shape room :nearest =entrance)

  (p call-rally
     =goal> step find-rally
     =space> name =door beyond =room
     ==>
     =goal> step find-post room =room opening =door told t
     +signal> isa radio message rally room =room place =door)

  (p find-no-rally
     =goal> step find-rally
     ?space> buffer failure
     ==>
     =goal> step fight)

  (p note-rally
     =goal> style doctrinal
     =inbox> message rally room =room place =door
     ==>
     =goal> rally =room way-in =door)

  ;;; group: withdrawal

  (p break-off-in-lull
     =goal> step hold outpost t orders contact rally =room
     ==>
     =goal> step break-off)

  (p break-off-under-fire
     =goal> step fight outpost t first t
     ?body> suppressed t
     ==>
     =goal> step break-off)

  (p break-off-wounded
     =goal> step fight outpost t orders contact
     ?body> wounded t
     ==>
     =goal> step break-off)

  (p break-off-from-grenade
     =goal> style doctrinal outpost t - step break-off - step seek-exit
     =aural-location> kind grenade < range 5
     ==>
     =goal> step break-off)

  (p withdraw-under-cover
     =goal> step break-off rally =room way-in =door partner =partner
     ==>
     =goal> step find-post room =room opening =door
     +signal> isa say to =partner message cover-me room =room place =door)

  (p look-for-way-out
     =goal> step break-off rally nil room =room
     ==>
     =goal> step seek-exit
     +space> kind opening room =room shape room escape t)

  (p choose-way-out
     =goal> step seek-exit
     =space> name =door beyond =room
     ==>
     =goal> step break-off rally =room way-in =door)

  (p stand-ground
     =goal> step seek-exit
     ?space> buffer failure
     ==>
     =goal> step fight outpost nil)

  (p withdraw-in-turn
     =goal> style doctrinal outpost t
     =inbox> message cover-me room =room place =door
     ==>
     =goal> step find-post room =room opening =door)

  ;;; end of group

  (p ignore-message
     =goal> style doctrinal - step find-rally
     =inbox>
     ==>
     -inbox>)

  (spp (fire-close :u 30) (fire-from-post :u 20) (fire-on-the-move :u 20) (find-supporting-post :u 10) (break-off-from-grenade :u 40)
       (face-enemy :u -5) (find-no-hall :u -10) (find-no-approach :u -10) (ignore-message :u -10)))
